// Draws the overview's sections, whichever the server has, as cards.
import { useTable } from "../api";
import { count, duration, percent } from "../format";
import { openSource } from "../state";
import { viewQuestion } from "../table/DataTable";
import { select } from "../timeline/selection";
import { Loaded, Notes, Prose } from "../ui/Loaded";

interface Item {
  section: string;
  item: string;
  time_ns: number | null;
  share_percent: number | null;
  count: number | null;
  detail: string | null;
  call_id: number | null;
}

/** Where the time went and what to try come first. The others keep the server's order. */
const LEADING_SECTIONS = ["Time", "Advice"];

function Figures({ item }: { item: Item }) {
  const remarks = [item.count && `${count(item.count)}×`, item.detail].filter(Boolean).join(" · ");
  return (
    <>
      <span class="name" data-tip={`${item.item}\n${remarks}`}>
        {item.item} <small class="dim">{remarks}</small>
      </span>
      <span>{item.time_ns !== null && duration(item.time_ns)}</span>
      <span
        class="dim"
        data-tip={`Of the ${item.section === "Functions" ? "samples" : "wall time"}`}
      >
        {item.share_percent !== null && percent(item.share_percent)}
      </span>
      {item.share_percent !== null && (
        <span class="meter" style={{ "--share": `${item.share_percent}%` }} />
      )}
    </>
  );
}

function Sentence({ item: { item, detail } }: { item: Item }) {
  if (!detail) return <>{item}</>;
  return (
    <>
      <b>{item}:</b> <Prose text={detail} />
    </>
  );
}

function Line({ item }: { item: Item }) {
  const isSentence = item.time_ns === null && item.share_percent === null;
  const kind = isSentence ? "sentence" : "figures";
  const content = isSentence ? <Sentence item={item} /> : <Figures item={item} />;
  if (!item.call_id && item.section !== "Functions") return <div class={kind}>{content}</div>;
  const follow = () => (item.call_id ? select(`calls:${item.call_id}`) : openSource(item.item));
  return (
    <button type="button" class={kind} onClick={follow}>
      {content}
    </button>
  );
}

export function Overview() {
  return (
    <Loaded answer={useTable<Item>(viewQuestion("overview"))}>
      {({ rows, notes }) => {
        const of = (wanted: string) => rows.filter(({ section }) => section === wanted);
        const sections = [...new Set([...LEADING_SECTIONS, ...rows.map(({ section }) => section)])];
        return (
          <div class="scroller cards">
            <p class="headline">{of("Run").at(-1)?.item}</p>
            {sections
              .filter((section) => section !== "Run" && of(section).length)
              .map((section) => (
                <section class="card" key={section} aria-label={section}>
                  <h2>{section === "Time" ? "Where the time went" : section}</h2>
                  {of(section).map((item, index) => (
                    <Line key={index} item={item} />
                  ))}
                </section>
              ))}
            {notes.length > 0 && (
              <section class="card">
                <h2>What is missing</h2>
                <Notes notes={notes} />
              </section>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}
