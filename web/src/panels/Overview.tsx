// Draws the overview's sections, whichever the server has, as cards.
import { useTable } from "../api";
import { count, duration, percent, title } from "../format";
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

interface LineProps {
  item: Item;
  meaning?: string;
}

function Figures({ item, meaning }: LineProps) {
  const remarks = [item.count && `${count(item.count)}×`, item.detail].filter(Boolean).join(" · ");
  return (
    <>
      <span class="name" data-tip={`${item.item}\n${meaning ?? remarks}`}>
        {item.item}{" "}
        <small class="dim">
          <Prose text={remarks} mayNameKernel />
        </small>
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

function Sentence({ item: { section, item, detail } }: { item: Item }) {
  if (!detail) return <>{item}</>;
  return (
    <>
      <b>{section === "Advice" ? title(item) : item}:</b> <Prose text={detail} mayNameKernel />
    </>
  );
}

function Line({ item, meaning }: LineProps) {
  const isSentence = item.time_ns === null && item.share_percent === null;
  const kind = isSentence ? "sentence" : "figures";
  const content = isSentence ? <Sentence item={item} /> : <Figures item={item} meaning={meaning} />;
  if (!item.call_id && item.section !== "Functions") return <div class={kind}>{content}</div>;
  const follow = () => (item.call_id ? select(`calls:${item.call_id}`) : openSource(item.item));
  return (
    <button type="button" class={kind} onClick={follow}>
      {content}
    </button>
  );
}

export function Overview() {
  const parts = useTable<{ part: string; meaning: string }>({ path: "path_parts", isSteady: true });
  const meanings = new Map(parts.value?.rows.map(({ part, meaning }) => [part, meaning]));
  return (
    <Loaded answer={useTable<Item>(viewQuestion("overview"))}>
      {({ rows, notes }) => {
        const of = (wanted: string) => rows.filter(({ section }) => section === wanted);
        const sections = [...new Set([...LEADING_SECTIONS, ...rows.map(({ section }) => section)])];
        return (
          <div class="scroller">
            <p class="headline">{of("Run").at(-1)?.item}</p>
            <div class="cards flowing">
              {sections
                .filter((section) => section !== "Run" && of(section).length)
                .map((section) => (
                  <section class="card" key={section} aria-label={section}>
                    <h2>{section === "Time" ? "Where the time went" : section}</h2>
                    {of(section).map((item, index) => (
                      <Line
                        key={index}
                        item={item}
                        meaning={section === "Time" ? meanings.get(item.item) : undefined}
                      />
                    ))}
                  </section>
                ))}
              {notes.length > 0 && (
                <section class="card">
                  <h2>What is missing</h2>
                  <Notes notes={notes} isWhole />
                </section>
              )}
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}
