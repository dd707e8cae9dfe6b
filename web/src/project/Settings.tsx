// A field for each key that the server knows, so a new option of `record` appears with no code here.
import { useState } from "preact/hooks";
import { ask, type Refusal } from "../api";
import { capitalized, title } from "../format";
import { Prose } from "../ui/Loaded";

export interface Setting {
  section: string;
  key: string;
  kind: "line" | "lines" | "flag" | "choice";
  value_name: string | null;
  help: string;
  /** As the file has it. */
  value: string;
}

let saving: Promise<unknown> = Promise.resolve();

/** A click on a button first takes the focus from a field, whose change must reach the file. */
export function whenSaved() {
  const pending = saving;
  saving = pending.catch(() => {});
  return pending;
}

interface InputProps {
  id: string;
  setting: Setting;
  text: string;
  type: (text: string) => void;
  save: (text: string) => void;
}

function Input({ id, setting: { kind, value_name }, text, type, save }: InputProps) {
  if (kind === "flag") {
    return (
      <input
        id={id}
        type="checkbox"
        checked={/^["']?(yes|true|on|1)/i.test(text)}
        onChange={(event) => save(event.currentTarget.checked ? "yes" : "")}
      />
    );
  }
  if (kind === "choice") {
    return (
      <select
        id={id}
        value={text.toLowerCase()}
        onChange={(event) => save(event.currentTarget.value)}
      >
        <option value="">default</option>
        {value_name?.split("|").map((word) => (
          <option key={word}>{word}</option>
        ))}
      </select>
    );
  }
  const shared = {
    id,
    value: text,
    spellcheck: false,
    placeholder: `${value_name ?? ""}${kind === "lines" ? ", one on each line" : ""}`,
    onInput: (event: { currentTarget: { value: string } }) => type(event.currentTarget.value),
    onChange: (event: { currentTarget: { value: string } }) => save(event.currentTarget.value),
  };
  return kind === "lines" ? (
    <textarea {...shared} rows={text.split("\n").length} />
  ) : (
    <input {...shared} />
  );
}

function Field({ setting, onSaved }: { setting: Setting; onSaved: () => void }) {
  const [draft, setDraft] = useState<{ text: string; over: Setting }>();
  const [refusal, setRefusal] = useState<Refusal>();
  const { section, key } = setting;
  const id = `${section}-${key}`;
  const type = (text: string) => setDraft({ text, over: setting });
  function save(text: string) {
    type(text);
    const request = () => ask({ path: "setting", parameters: { section, key }, body: text });
    saving = saving.then(request, request);
    saving.then(() => {
      setRefusal(undefined);
      onSaved();
    }, setRefusal);
  }
  const text = draft && draft.over.value === setting.value ? draft.text : setting.value;
  return (
    <>
      <label for={id}>{title(key)}</label>
      <div>
        <Input id={id} setting={setting} text={text} type={type} save={save} />
        <small class={refusal ? "refused" : "dim"} role={refusal ? "alert" : undefined}>
          {refusal ? (
            <Prose
              text={`not saved: ${[refusal.message, refusal.remedy].filter(Boolean).join("; ")}`}
            />
          ) : (
            <Prose text={setting.help} />
          )}
        </small>
      </div>
    </>
  );
}

export function Settings({ settings, onSaved }: { settings: Setting[]; onSaved: () => void }) {
  return (
    <>
      {[...new Set(settings.map(({ section }) => section))].map((section) => (
        <section class="card" key={section}>
          <h2>{capitalized(section)}</h2>
          <div class="fields">
            {settings
              .filter((setting) => setting.section === section)
              .map((setting) => (
                <Field key={setting.key} setting={setting} onSaved={onSaved} />
              ))}
          </div>
        </section>
      ))}
    </>
  );
}
