name: DQN without a target network
description: >-
  DQN learns from targets that its own network supplies. A target network holds them still for a
  while; without one, each error feeds the next. No state here can be worth more than 100, yet on
  most seeds the estimates without a target network run into the thousands, and the training return
  ends far lower. The final scores scatter too widely to name a winner: a greedy policy needs only
  the order of the values.
seeds: 10
charts: [train/value, episode/return]
shared:
  env: CartPole-v1
  algorithm: dqn
  preset: defaults
  steps: 10_000
  goal: null
  compile: never
  evaluation: { every: 2500, episodes: 2, test_episodes: 10 }
  params:
    hidden: [64, 64]
    copies: 4
    gamma: 0.99
    n_step: 1
    loss: squared
    learning_rate: 1e-2
    batch_size: 32
    learning_starts: 500
    train_every: 32
    gradient_steps: 4
    epsilon: { start: 1, end: 0.05, over: 4000 }
    double: false
variants:
  - { name: Target network, params: { target_every: 256 } }
  - { name: No target network, params: { target_every: 0 } }
