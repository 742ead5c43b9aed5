name: Evolution with and without restarts
description: x
seeds: 8
x: episode
shared:
  preset: classic-cartpole-es
  episodes: 600
  env_kwargs: { max_episode_steps: 200 }
  evaluation: { every: 150, unit: episode, episodes: 2, test_episodes: 10 }
variants:
  - { name: With restarts, params: { restart_when_stuck: true } }
  - { name: Without restarts, params: { restart_when_stuck: false } }
