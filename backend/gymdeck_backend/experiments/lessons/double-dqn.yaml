name: DQN against Double DQN
description: x
seeds: 5
charts: [train/value, episode/return]
shared:
  env: CartPole-v1
  algorithm: dqn
  steps: 20_000
  goal: null
  params: { n_step: 1, target_every: 32, gamma: 0.99 }
  evaluation: { every: 4000, episodes: 2, test_episodes: 10 }
variants:
  - { name: DQN, params: { double: false } }
  - { name: Double DQN, params: { double: true } }
