import { useEffect } from "preact/hooks";
import { modes } from "./modes";
import { type Session, SessionContext, useRun, useSessionLoad } from "./session";
import { adjust, field } from "./state";
import { Header } from "./ui/Header";
import { Loaded } from "./ui/Loaded";
import { Tooltip } from "./ui/tooltip";

function Shell({ session }: { session: Session }) {
  const capture = session.captures[Number(field("capture") || Number.NaN)];
  const answer = useRun();
  const mode = modes.find(({ name }) => name === field("mode")) ?? modes[0];
  const named = session.captures.find(({ is_named }) => is_named);
  useEffect(() => {
    if (!capture && named) adjust({ capture: named.id });
    document.title = capture ? `${capture.path} · hetscope` : "hetscope";
  }, [capture, named]);
  return (
    <SessionContext.Provider value={session}>
      <Header mode={mode} run={answer.value} />
      <main key={capture?.id}>
        {capture ? (
          <Loaded answer={answer}>{(run) => <mode.Body run={run} />}</Loaded>
        ) : (
          !named && <mode.Body />
        )}
      </main>
    </SessionContext.Provider>
  );
}

export function App() {
  return (
    <>
      <Loaded answer={useSessionLoad()}>{(session) => <Shell session={session} />}</Loaded>
      <Tooltip />
    </>
  );
}
