name: Evolution with and without restarts
description: >-
  Evolution moves a network toward the better of 15 noisy copies. One variant starts again from a
  new network whenever its recent generations fall behind. The two run alike until the first
  restart; switch on Single seeds to see the drops. On CartPole restarts do not pay: their mean
  training return ends lower, and most final policies of both variants score the full 200, so the
  verdict finds no difference.
seeds: 8
x: episode
shared:
  preset: classic-cartpole-es
  episodes: 600
  env_kwargs: { max_episode_steps: 200 }
  evaluation: { every: 150, unit: episode, episodes: 2, test_episodes: 10 }
variants:
  - { name: Restarts, params: { restart_when_stuck: true } }
  - { name: No restarts, params: { restart_when_stuck: false } }
