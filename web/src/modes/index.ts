import type { FunctionComponent } from "preact";
import type { Run } from "../session";
import { Profile } from "./Profile";
import { System } from "./System";

export interface Mode {
  name: string;
  /** Gets no run where no capture is open. */
  Body: FunctionComponent<{ run?: Run }>;
}

/** The first is the default. */
export const modes: [Mode, ...Mode[]] = [
  { name: "profile", Body: Profile },
  { name: "system", Body: System },
];
