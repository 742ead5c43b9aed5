import Anser from "anser";
import classes from "./player.module.css";

const color = (channels: string | null) => (channels ? `rgb(${channels})` : undefined);

export function AnsiText({ text }: { text: string }) {
  const lines = Anser.ansiToText(text).split("\n");
  const columns = Math.max(1, ...lines.map((line) => line.length));
  // A character is about 0.6 em wide and 1.25 em high; leave a margin around the whole.
  const fontSize = `clamp(8px, min(${140 / columns}cqw, ${64 / lines.length}cqh), 28px)`;
  return (
    <pre className={classes.ansi} style={{ fontSize }}>
      {Anser.ansiToJson(text, { remove_empty: true }).map((part, index) => (
        <span key={index} style={{ color: color(part.fg), background: color(part.bg) }}>
          {part.content}
        </span>
      ))}
    </pre>
  );
}
