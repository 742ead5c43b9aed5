import { useWindowEvent } from "@mantine/hooks";

const KEEPS_KEYS = "input:not([type=radio]), textarea, [role=dialog] *, [role=menu] *";
const FIRST = { capture: true };

/** Takes these keys from the page, except while a field, a menu or a dialog has the focus. */
export function useKeys(codes: string[], onPress: (code: string, event: KeyboardEvent) => void) {
  useWindowEvent(
    "keydown",
    (event) => {
      const { code, target, ctrlKey, metaKey, altKey } = event;
      if (!codes.includes(code) || ctrlKey || metaKey || altKey) return;
      if (target instanceof Element && target.matches(KEEPS_KEYS)) return;
      event.preventDefault();
      event.stopPropagation();
      onPress(code, event);
    },
    FIRST,
  );
}
