name: The classic methods race on CartPole
description: >-
  Five simple methods learn to balance the pole, and each stops once it averages 195 steps over 100
  episodes. Watch the four without gradients get there on every seed, mostly within 30,000 steps,
  with the graph first. The small neural network needs more steps, and on some seeds 600 episodes
  are not enough. Switch the chart to Time to see what its gradient steps cost.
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
