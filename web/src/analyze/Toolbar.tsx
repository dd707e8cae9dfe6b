import { adjust, field, go, type Key } from "../state";
import { setDraft } from "./draft";

export interface Target {
  target: string;
  default: number;
  available: number;
  products: string;
}

export async function openFile(files?: FileList | null) {
  if (files?.[0]) setDraft((await files[0].text()).replace(/\r\n?/g, "\n"));
}

export function TargetPicker({
  name,
  value,
  targets,
}: {
  name: "target" | "beside";
  value: string;
  targets: Target[];
}) {
  return (
    <select
      aria-label={name === "target" ? "Target" : "Second target"}
      value={value}
      onChange={({ currentTarget }) => go({ [name]: currentTarget.value })}
    >
      {name === "beside" && <option value="">Beside it…</option>}
      {targets.map(({ target, available, products }) => (
        <option key={target} value={target} disabled={!available}>
          {target}: {products}
          {available ? "" : " (not installed)"}
        </option>
      ))}
    </select>
  );
}

function Setting({ name, hint, help }: { name: Key; hint: string; help: string }) {
  return (
    <input
      class={name}
      placeholder={hint}
      aria-label={hint}
      data-tip={help}
      spellcheck={false}
      value={field(name)}
      onInput={({ currentTarget }) => adjust({ [name]: currentTarget.value })}
    />
  );
}

interface ToolbarProps {
  kernels: string[];
  kernel?: string;
  targets: Target[];
  target: string;
}

export function Toolbar({ kernels, kernel, targets, target }: ToolbarProps) {
  return (
    <div class="toolbar job">
      <label class="plain">
        Open…
        <input type="file" onChange={({ currentTarget }) => openFile(currentTarget.files)} />
      </label>
      <select
        aria-label="Kernel"
        value={kernel}
        disabled={!kernel}
        onChange={({ currentTarget }) => go({ kernel: currentTarget.value })}
      >
        {!kernel && <option>No kernel</option>}
        {kernels.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <TargetPicker name="target" value={target} targets={targets} />
      <Setting
        name="options"
        hint="Build options"
        help="As for clBuildProgram: -DTILE=8 -cl-fast-relaxed-math"
      />
      <Setting
        name="global"
        hint="Global size"
        help="Work-items, as in 1024x1024; the estimate needs it"
      />
      <Setting name="local" hint="Local size" help="Work-items in a group, as in 16x16" />
      <Setting
        name="arguments"
        hint="Arguments"
        help="Values, as in n=1024; for a __local one, its bytes"
      />
    </div>
  );
}
