name: DQN against Double DQN
description: >-
  With a reward of 1 a step and a discount of 0.99, no state can be worth more than 100. Watch the
  Value chart: DQN's mean estimate passes that impossible mark, because it trusts whichever action
  it overrates most. Double DQN lets one network choose the action and the other value it, and its
  mean stays below 100. Then read the verdict: in a run this short, sounder values do not bring a
  higher score.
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
    target_every: 64
variants:
  - { name: DQN, params: { double: false } }
  - { name: Double DQN, params: { double: true } }
