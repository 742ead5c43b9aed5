/** Draws a picture as large as fits the canvas's parent. The canvas scales it, since the browser's
 * own scaling drops lines that are one pixel wide. */
export function draw(canvas: HTMLCanvasElement, picture: ImageBitmap) {
  const context = canvas.getContext("2d");
  const box = canvas.parentElement;
  if (!context || !box) return;
  const width = Math.round(box.clientWidth * devicePixelRatio);
  const height = Math.round(box.clientHeight * devicePixelRatio);
  if (canvas.width !== width || canvas.height !== height) {
    Object.assign(canvas, { width, height });
    // The margins take the colours of the picture's corners.
    context.imageSmoothingEnabled = false;
    context.drawImage(picture, 0, 0, 1, 1, 0, 0, width, height);
    if (picture.width / picture.height > width / height) {
      context.drawImage(picture, 0, picture.height - 1, 1, 1, 0, height / 2, width, height / 2);
    }
  }
  const scale = Math.min(width / picture.width, height / picture.height);
  const [across, down] = [Math.round(picture.width * scale), Math.round(picture.height * scale)];
  // A tiny picture is a grid of cells, which should stay sharp.
  context.imageSmoothingEnabled = scale < 4;
  context.imageSmoothingQuality = "medium";
  context.drawImage(picture, (width - across) >> 1, (height - down) >> 1, across, down);
}
