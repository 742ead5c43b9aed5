/** For each step, the discounted sum of the rewards after it. */
export function returnsThatFollowed(steps: { reward: number }[], gamma: number) {
  let rest = 0;
  const backwards = steps.toReversed().map(({ reward }) => {
    const followed = rest;
    rest = reward + gamma * rest;
    return followed;
  });
  return backwards.reverse();
}
