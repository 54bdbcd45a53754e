// The review screen is a script of its own, so that an exported page does not carry it.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../notices.js";
import { Banner } from "../parts.js";

type ReviewScript = typeof import("../review/review.js");

export function ReviewView(): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const [fault, setFault] = useState<string>();
  useEffect(() => {
    const parent = holder.current as HTMLElement;
    const loading: Promise<ReviewScript> = import(new URL("review.js", location.href).href);
    const shown = loading.then((script) => script.show(parent)).catch((error) => setFault(messageOf(error)));
    return () => void shown.then((close) => close?.());
  }, []);
  return (
    <>
      {fault && <Banner>The review screen could not be loaded: {fault}</Banner>}
      <div class="review-holder" ref={holder} />
    </>
  );
}
