// Small pieces that the parts of the review screen share.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../notices.js";
import { IconButton } from "../parts.js";
import { ask } from "../server.js";

export function Size({ added, removed }: { added: number; removed: number }): JSX.Element {
  return (
    <span class="change-size">
      <ins>+{added.toLocaleString("en")}</ins> <del>−{removed.toLocaleString("en")}</del>
    </span>
  );
}

/** Text that the keyboard can scroll. */
export function Output({ text }: { text: string }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <pre class="printed" tabIndex={0}>
      {text}
    </pre>
  );
}

interface ModalProps {
  title: string;
  kind?: string;
  onClose: () => void;
  children: ComponentChildren;
}

/** When it goes, the focus returns to where it was. */
export function Modal({ title, kind = "", onClose, children }: ModalProps): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>("textarea")?.focus();
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} class={`modal ${kind}`} aria-label={title} onCancel={onClose}>
      <header>
        <h2>{title}</h2>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

export const isSubmitKey = (event: KeyboardEvent): boolean => event.key === "Enter" && (event.ctrlKey || event.metaKey);

/** Asks once for each `path`. An answer to an earlier path is never given for a later one. */
export function useAnswer<Answer>(path: string): { answer?: Answer; fault?: string } {
  const [state, setState] = useState<{ path: string; answer?: Answer; fault?: string }>();
  useEffect(() => {
    let isWanted = true;
    ask<Answer>(path).then(
      (answer) => isWanted && setState({ path, answer }),
      (error) => isWanted && setState({ path, fault: messageOf(error) }),
    );
    return () => {
      isWanted = false;
    };
  }, [path]);
  return state?.path === path ? state : {};
}

export function route(name: string, parameters: Record<string, string>): string {
  const pairs = Object.entries(parameters).map(([key, value]) => `${key}=${encodeURIComponent(value)}`);
  return `api/review/${name}?${pairs.join("&")}`;
}
