name: DQN without a target network
description: x
seeds: 5
charts: [train/value, episode/return]
shared:
  env: CartPole-v1
  algorithm: dqn
  steps: 20_000
  goal: null
  params: { n_step: 1, double: false }
  evaluation: { every: 4000, episodes: 2, test_episodes: 10 }
variants:
  - { name: With a target network, params: { target_every: 128 } }
  - { name: Without, params: { target_every: 0 } }
