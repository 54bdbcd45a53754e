// The review screen: the queue, the chosen item, and what the person's last act came to.
import type { JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { ItemReport, ReviewModel } from "../../generated/core.js";
import { useLive } from "../dashboard/live.js";
import { Banner, classes, Empty, Words } from "../parts.js";
import { selection } from "../route.js";
import { ActDialog, Progress } from "./acting.js";
import { Item } from "./item.js";
import { KeyHelp, useKeys } from "./keys.js";
import { Queue } from "./queue.js";

export function ReviewScreen(): JSX.Element {
  const live = useLive<ReviewModel>("api/review", 2000);
  const { model, fault } = live;
  const items = model?.items ?? [];
  const shown = useShownItem(items);
  const isChosen = shown !== undefined && shown.key === selection.value;
  useKeys(items, shown);
  return (
    <div class={classes("reviewing", { chosen: isChosen })} aria-busy={!model && !fault}>
      {fault && <Banner>{fault}</Banner>}
      {model?.refusal && items.length > 0 && (
        <Banner>
          <Words text={model.refusal} />
        </Banner>
      )}
      {model && <Progress model={model} shown={shown} />}
      {shown && (
        <div class="desk">
          <Queue items={items} shown={shown} />
          <Item key={shown.key} item={shown} />
        </div>
      )}
      {model && !shown && (
        <Empty icon="sunrise" title="Nothing to review">
          <p>After a night or a run, each change waits here with its proof: merge it, send it back or reject it.</p>
          <pre>thirdshift night --all --until 7</pre>
        </Empty>
      )}
      <ActDialog onStart={live.refresh} />
      <KeyHelp />
    </div>
  );
}

/** With none chosen, the first. It then stays, so that a night which still runs moves nothing under the reader. */
function useShownItem(items: ItemReport[]): ItemReport | undefined {
  const lastKey = useRef<string | undefined>(undefined);
  const withKey = (key: string | undefined): ItemReport | undefined => items.find((item) => item.key === key);
  const item = withKey(selection.value) ?? withKey(lastKey.current) ?? items[0];
  useEffect(() => {
    lastKey.current = item?.key;
  }, [item?.key]);
  // Each poll brings new objects, and an equal one must not redraw a long diff.
  return useMemo(() => item, [JSON.stringify(item)]);
}
