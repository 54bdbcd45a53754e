// The frame around every view.
import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { project } from "./backlog/store.js";
import { Icon } from "./icons.js";
import { Toast } from "./notices.js";
import { Banner, classes, IconButton } from "./parts.js";
import { addressOf, selection, viewId } from "./route.js";
import { isConnected, isHung, isServed } from "./server.js";
import { switchTheme } from "./theme.js";
import { views } from "./views.js";

export function App(): JSX.Element {
  const offered = views.filter((view) => isServed.value || !view.needsServer);
  const shown = offered.find((view) => view.id === viewId.value) ?? views[0];
  useEffect(() => {
    document.title = `${project.value} · ${shown.title} · Thirdshift`;
  }, [project.value, shown]);
  return (
    <>
      <header class="top">
        <span class="logo" title="Thirdshift">
          <Icon name="moon" />
        </span>
        <h1>{project.value || "Thirdshift"}</h1>
        <nav aria-label="Views">
          {offered.map((view) => (
            <a
              key={view.id}
              href={addressOf(view.id, view.component === shown.component ? selection.value : undefined)}
              aria-current={view === shown ? "page" : undefined}
            >
              <Icon name={view.icon} />
              {view.title}
            </a>
          ))}
        </nav>
        <Connection />
        <IconButton icon="theme" label="Switch between light and dark" onClick={switchTheme} />
      </header>
      <main>
        {!isConnected.value && (
          <Banner>
            The server has stopped, so this page no longer follows the disk. Run <code>thirdshift preview</code> for a
            new one. Unsaved edits can still be downloaded from the editor.
          </Banner>
        )}
        {isConnected.value && isHung.value && (
          <Banner>
            The server does not answer, so this page may be out of date. Unsaved edits can be downloaded from the
            editor.
          </Banner>
        )}
        <shown.component id={shown.id} />
      </main>
      <Toast />
    </>
  );
}

function Connection(): JSX.Element {
  const isLive = isServed.value && isConnected.value && !isHung.value;
  const meaning = isLive ? "Follows the files on disk" : "Does not follow the disk. Nothing leaves this page.";
  const trouble = isConnected.value ? "No answer" : "Stopped";
  return (
    <span class={classes("connection", { live: isLive })} title={meaning}>
      {isLive ? "Live" : isServed.value ? trouble : "Snapshot"}
    </span>
  );
}
