import { useWindowEvent } from "@mantine/hooks";

const KEEPS_KEYS = "input:not([type=radio]), textarea, [role=dialog] *, [role=menu] *";
const USES_ARROWS = "input, select, [role=tab], [role=slider], [role=img]";
const USES_SPACE = "input, select, button";
const FIRST = { capture: true };

// After a click, a control has the focus without being meant. `:focus-visible` cannot tell, since
// any key press turns it on.
let tabbing = false;
window.addEventListener("pointerdown", () => void (tabbing = false), FIRST);
window.addEventListener("keydown", ({ key }) => void (tabbing ||= key === "Tab"), FIRST);

function keeps(focused: Element, code: string) {
  if (focused.matches(KEEPS_KEYS)) return true;
  return tabbing && focused.matches(code === "Space" ? USES_SPACE : USES_ARROWS);
}

/** Takes these keys from the page, except while the focus is on something that needs them. */
export function useKeys(codes: string[], onPress: (code: string, event: KeyboardEvent) => void) {
  useWindowEvent(
    "keydown",
    (event) => {
      const { code, target, ctrlKey, metaKey, altKey } = event;
      if (!codes.includes(code) || ctrlKey || metaKey || altKey) return;
      if (target instanceof Element && keeps(target, code)) return;
      event.preventDefault();
      event.stopPropagation();
      onPress(code, event);
    },
    FIRST,
  );
}
