// The frame of the page, and which view fills it.

import { address } from "./address";
import { Assignments } from "./assignments";
import { ClassJobs, Jobs } from "./jobs";
import { Problem } from "./loading";
import { Marks } from "./marks";
import { session, signOut } from "./session";
import { Shared } from "./shared";
import { Invitation, SignIn } from "./sign-in";
import { ThemePicker } from "./theme";
import { Workbench } from "./workbench";

const VIEWS = [
  { name: "jobs", title: "Jobs", View: Jobs, isForAdmins: false },
  { name: "assignments", title: "Assignments", View: Assignments, isForAdmins: false },
  { name: "class", title: "Class", View: ClassJobs, isForAdmins: true },
  { name: "marks", title: "Marks", View: Marks, isForAdmins: true },
];

export function App() {
  const now = session.value;
  const secret = address.value.get("share");
  const views = now.state === "in" ? VIEWS.filter(({ isForAdmins }) => now.capabilities.admin || !isForAdmins) : [];
  const view = views.find(({ name }) => name === address.value.get("view"));
  const isAtWorkbench = !view && secret === null;
  return (
    <>
      <header class="top">
        <img src="icon.svg" alt="" width="22" height="22" />
        <b>racewalk</b>
        <nav>
          {now.state === "in" && (
            <a href="#view=model" aria-current={isAtWorkbench && "page"}>
              Model
            </a>
          )}
          {views.map(({ name, title }) => (
            <a href={`#view=${name}`} aria-current={name === view?.name && "page"}>
              {title}
            </a>
          ))}
        </nav>
        <a class="rw-muted licences" href="licences.txt" target="_blank" rel="noopener">
          Licences
        </a>
        <ThemePicker />
        {now.state === "in" && (
          <>
            <span class="user">{now.capabilities.user}</span>
            <button type="button" onClick={() => signOut()}>
              Sign out
            </button>
          </>
        )}
      </header>
      <main>
        {secret !== null && <Shared key={secret} secret={secret} />}
        {secret === null && now.state === "waiting" && <p class="waiting notice">Signing in…</p>}
        {secret === null && now.state === "invited" && <Invitation {...now} />}
        {secret === null && now.state === "out" && <SignIn {...now} />}
        {secret === null && now.state === "in" && (
          <>
            <Problem text={now.problem} />
            {/* It stays while another view is shown, with its history of edits and its place in the trace. */}
            <div class="workbench" hidden={!isAtWorkbench} key={now.capabilities.user}>
              <Workbench desk={now.desk} />
            </div>
            {view && (
              <div class="view">
                <view.View desk={now.desk} />
              </div>
            )}
          </>
        )}
      </main>
    </>
  );
}
