// The dependency graph. An arrow leads from a unit to one that waits for it.
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { GraphEdge, GraphModel, GraphNode } from "../../generated/core.js";
import { moveAmongCards } from "../arrow-keys.js";
import { Icon } from "../icons.js";
import { classes, count, IconButton, Words } from "../parts.js";
import { select, selection } from "../route.js";
import { Camera } from "./camera.js";
import { choose, isDetailPutAway, stateNames } from "./card.js";
import { layOut, NODE, type Point, shapeOf } from "./layout.js";
import { sought } from "./search.js";
import { filter, workspace } from "./store.js";

const roles = { selected: "", needed: "The selection needs it.", waiting: "It needs the selection.", unrelated: "" };
/** In the order of drawing, so that what matters lies on top. */
const tones = ["faint", "plain", "related", "chain", "cycle"] as const;

export function Graph(): JSX.Element {
  const graph = workspace().graph(filter.value, selection.value, sought.value);
  const layout = useMemo(() => layOut(graph), [shapeOf(graph)]);
  const [isChainChosen, setChainChosen] = useState(false);
  const [frame, world] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const camera = useRef<Camera | null>(null);

  const selected = graph.nodes.findIndex((node) => node.relation === "selected");
  const found = graph.nodes.findIndex((node) => node.card.key === sought.value);
  const isSearching = graph.nodes.some((node) => !node.isMatch);
  const subject =
    [found, selected, graph.centre ?? -1].find((at) => at >= 0) ?? graph.nodes.findIndex((n) => n.isOnChain);
  const [corner, subjectKey] = [layout.corners[subject], graph.nodes[subject]?.card.key];
  useLayoutEffect(() => {
    camera.current = new Camera(frame.current as HTMLElement, world.current as HTMLElement);
    return () => camera.current?.destroy();
  }, []);
  useLayoutEffect(() => {
    const centre = corner && { x: corner.x + NODE.width / 2, y: corner.y + NODE.height / 2 };
    camera.current?.show(layout, centre, graph.centre !== null);
    const node =
      world.current?.querySelector(".node.sought") ?? world.current?.querySelector(".node[aria-current=true]");
    if (node) camera.current?.bringIntoView(node);
  }, [layout, subjectKey]);

  const isFaint = (part: GraphNode | GraphEdge): boolean =>
    isChainChosen ? !part.isOnChain : selected >= 0 && part.relation === "unrelated";
  // A search lights its matches, and leaves lit the chain that is being followed.
  const isFollowing = isChainChosen || selected >= 0;
  const isNodeFaint = (node: GraphNode): boolean =>
    isSearching ? !node.isMatch && (!isFollowing || isFaint(node)) : isFaint(node);
  const toneOf = (edge: GraphEdge): (typeof tones)[number] => {
    if (isFaint(edge)) return "faint";
    if (edge.isInCycle) return "cycle";
    if (selected >= 0 && !isChainChosen) return "related";
    return edge.isOnChain ? "chain" : "plain";
  };
  const chooseChain = (): void => {
    setChainChosen(!isChainChosen);
    if (!isChainChosen && graph.centre !== null) select(graph.chainStart ?? undefined);
  };
  return (
    <section class="graph" aria-label="Dependency graph">
      <Legend graph={graph} isChainChosen={isChainChosen} chooseChain={chooseChain} />
      {/* biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the nodes inside */}
      <div class="frame" ref={frame} onKeyDown={(event) => event.shiftKey || moveAmongCards(event)}>
        <div class="world" ref={world}>
          <svg class="edges" aria-hidden="true">
            {tones.map((tone) => (
              <g key={tone} class={tone}>
                <marker id={`arrow-${tone}`} {...arrowHead}>
                  <path d="M0 0 9 5 0 10z" />
                </marker>
                {graph.edges.map(
                  (edge, at) =>
                    toneOf(edge) === tone && (
                      <path
                        key={at}
                        class={classes("edge", { thick: edge.isOnChain && tone !== "faint" })}
                        d={layout.paths[at]}
                        marker-end={`url(#arrow-${tone})`}
                      />
                    ),
                )}
              </g>
            ))}
          </svg>
          {graph.nodes.some((node) => node.isLoose) && (
            <p class="caption" style={{ top: `${layout.looseTop - 28}px` }}>
              Without dependencies
            </p>
          )}
          {graph.nodes.map((node, at) => (
            <Node
              key={node.card.key}
              node={node}
              corner={layout.corners[at] as Point}
              isFaint={isNodeFaint(node)}
              isSought={at === found}
              isTabStop={at === Math.max(subject, 0)}
              onFocus={(button) => button.matches(":focus-visible") && camera.current?.bringIntoView(button)}
            />
          ))}
        </div>
      </div>
      <p class="extent">{extentOf(graph)}</p>
      <div class="zoom">
        <IconButton icon="minus" label="Zoom out" onClick={() => camera.current?.zoom(0.8)} />
        <IconButton icon="plus" label="Zoom in" onClick={() => camera.current?.zoom(1.25)} />
        <IconButton icon="fit" label="Fit the graph" onClick={() => camera.current?.fit()} />
      </div>
    </section>
  );
}

const arrowHead = {
  markerWidth: 10,
  markerHeight: 10,
  refX: 1,
  refY: 5,
  orient: "auto",
  markerUnits: "userSpaceOnUse",
};

function extentOf({ nodes, edges, total, centre }: GraphModel): string {
  const part = `${nodes.length} of ${total.toLocaleString("en")}`;
  if (nodes.length > 0 && !nodes.some((node) => node.isMatch)) return "Nothing here matches.";
  if (centre !== null) return `Showing a neighbourhood: ${part}. Select or search to move it.`;

  const rest = nodes.length < total ? ` Showing ${part}; the rest have no dependencies.` : "";
  return `${edges.length > 0 ? "An arrow leads to what waits." : "Nothing waits for other work."}${rest}`;
}

function Legend(props: { graph: GraphModel; isChainChosen: boolean; chooseChain: () => void }): JSX.Element {
  const { chainLength, cycles } = props.graph;
  const nextCycle = cycles[(cycles.indexOf(selection.value ?? "") + 1) % cycles.length];
  return (
    <div class="legend">
      {chainLength > 0 && (
        <button type="button" class="chip" aria-pressed={props.isChainChosen} onClick={props.chooseChain}>
          <span class="stroke" />
          Longest chain: {chainLength.toLocaleString("en")}
        </button>
      )}
      {cycles.length > 0 && (
        <button type="button" class="chip error" onClick={() => select(nextCycle)}>
          <span class="stroke" />
          {count(cycles.length, "cycle")}
        </button>
      )}
      {isDetailPutAway.value && (
        <button type="button" class="chip" onClick={() => select(undefined)}>
          <Icon name="close" />
          Deselect
        </button>
      )}
    </div>
  );
}

interface NodeProps {
  node: GraphNode;
  corner: Point;
  isFaint: boolean;
  isSought: boolean;
  isTabStop: boolean;
  onFocus(button: HTMLElement): void;
}

function Node({ node, corner, isFaint, isSought, isTabStop, onFocus }: NodeProps): JSX.Element {
  const { card } = node;
  const state = node.isInCycle
    ? "In a cycle"
    : card.isFreed && card.state === "ready"
      ? "Newly ready"
      : stateNames[card.state];
  return (
    <button
      type="button"
      class={classes(`node ${card.state}`, { faint: isFaint, sought: isSought, freed: card.isFreed })}
      style={{ left: `${corner.x}px`, top: `${corner.y}px` }}
      title={card.parent === null ? card.title : `${card.parent}: ${card.title}`}
      data-card
      tabIndex={isTabStop ? 0 : -1}
      aria-current={node.relation === "selected"}
      onClick={(event) => choose(card, event)}
      onFocus={(event) => onFocus(event.currentTarget)}
    >
      <span class="title">
        <Words text={card.title} />
      </span>
      <span class="facts">
        <Icon name={node.isInCycle ? "cycle" : card.state} />
        <span class="state">{state}</span>
        {card.parent !== null && (
          <span class="parent">
            <Words text={`· ${card.parent}`} />
          </span>
        )}
        <span class="hidden">{roles[node.relation]}</span>
        {node.isOnChain && <span class="hidden">On the longest chain.</span>}
      </span>
      {node.hidden > 0 && (
        <span class="more" title={`${count(node.hidden, "link")} not drawn`}>
          +{node.hidden}
          <span class="hidden"> links not drawn</span>
        </span>
      )}
    </button>
  );
}
