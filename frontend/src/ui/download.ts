/** Hands the browser a file to save. */
export function download(content: Blob | string, name: string) {
  const href = typeof content === "string" ? content : URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const fileStem = (name: string) =>
  (name.match(/[\p{L}\p{N}]+/gu) ?? ["gymdeck"]).join("-").slice(0, 60);
