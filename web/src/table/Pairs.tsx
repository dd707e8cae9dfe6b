import { Fragment } from "preact";
import { bytes, count, duration, rate, title } from "../format";
import { Prose } from "../ui/Loaded";

export interface Pair {
  name: string;
  value: string;
  help?: string;
  remark?: string;
  /** Makes the value a link. */
  follow?: () => void;
}

export interface Fact {
  name: string;
  value: string | null;
  reason?: string | null;
  remedy?: string | null;
}

const UNITS: [RegExp, (value: number) => string][] = [
  [/(_bytes|(MEM|ALLOC|BUFFER|CACHE|CACHELINE)_SIZE)$/, bytes],
  [/_bytes_per_second$/, (value) => rate(value, "B")],
  [/_flops_per_second$/, (value) => rate(value, "FLOP")],
  [/_ns$/, duration],
  [/(_mhz|CLOCK_FREQUENCY)$/, (value) => `${count(value)} MHz`],
];

/** Of the machine, or a driver's answer such as CL_DEVICE_LOCAL_MEM_SIZE. */
export function pairOfFact({ name, value, reason, remedy }: Fact): Pair {
  const query = /^[CG]L_(?:DEVICE_|PLATFORM_|KERNEL_)?(.*)/.exec(name)?.[1]?.toLowerCase();
  const format = /^\d+$/.test(value ?? "") && UNITS.find(([ending]) => ending.test(name))?.[1];
  const isVariable = !query && /^[A-Z_]+$/.test(name);
  return {
    name: isVariable
      ? name
      : title(
          (query ?? name)
            .replace(/_(bytes|ns|mhz)$/, "")
            .replace(/_(bytes|flops)_per_second$/, "_speed"),
        ),
    value: format ? format(Number(value)) : (value ?? "–"),
    remark: [reason, remedy].filter(Boolean).join("; "),
  };
}

const LONG_VALUE = 80;

export function Pairs({ pairs }: { pairs: Pair[] }) {
  return (
    <dl class="pairs">
      {pairs.map(({ name, value, help, remark, follow }, index) => (
        <Fragment key={index}>
          <dt data-tip={help}>{name}</dt>
          <dd class={value.length > LONG_VALUE ? "long" : ""}>
            {follow ? (
              <button type="button" class="link" onClick={follow}>
                {value}
              </button>
            ) : (
              value
            )}
            {remark && (
              <div class="dim">
                <Prose text={remark} />
              </div>
            )}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}
