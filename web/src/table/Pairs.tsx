import { Fragment } from "preact";
import { Prose } from "../ui/Loaded";

export interface Pair {
  name: string;
  value: string;
  help?: string;
  remark?: string;
}

export function Pairs({ pairs }: { pairs: Pair[] }) {
  return (
    <dl class="pairs">
      {pairs.map(({ name, value, help, remark }, index) => (
        <Fragment key={index}>
          <dt data-tip={help}>{name}</dt>
          <dd>
            {value}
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
