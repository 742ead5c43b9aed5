name: The classic methods race on CartPole
description: x
seeds: 6
judge: solve_steps
x: episode
shared:
  episodes: 600
  stop_when_solved: true
  evaluation: { every: 200, unit: episode, episodes: 1, test_episodes: 10 }
variants:
  - { name: Q-table, preset: classic-cartpole-buckets }
  - { name: Simple graph, preset: classic-cartpole-graph-simple }
  - { name: Graph, preset: classic-cartpole-graph }
  - { name: Evolution, preset: classic-cartpole-es }
  - { name: Neural Q, preset: classic-cartpole-neural-q }
