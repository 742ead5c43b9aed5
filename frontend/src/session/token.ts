/** The token in a sign-in link, or in just its `#token=…` part. */
export function tokenInLink(link: string) {
  const fragment = link.trim().split("#")[1];
  const encoded = fragment?.match(/(?:^|&)token=([^&]+)/)?.[1];
  // URLSearchParams would read the plus sign of a base64 token as a space.
  return encoded && new URLSearchParams(`t=${encoded.replaceAll("+", "%2B")}`).get("t");
}
