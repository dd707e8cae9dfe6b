// Prints a profile as the pprof-format package decodes it.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { Profile } from "pprof-format";

const profile = Profile.decode(gunzipSync(readFileSync(process.argv[2])));
const text = (index) => profile.stringTable.strings[Number(index)];
const byId = (items, id) => items.find((item) => Number(item.id) === Number(id));
const describe = ({ functionId, line }) => {
  const { name, filename } = byId(profile.function, functionId);
  return [text(name), text(filename), Number(line)];
};
console.log(JSON.stringify({
  types: profile.sampleType.map(({ type, unit }) => [text(type), text(unit)]),
  modules: profile.mapping.map(({ filename }) => text(filename)),
  samples: profile.sample.map(({ locationId, value }) => ({
    stack: locationId.flatMap((id) => byId(profile.location, id).line.map(describe)),
    values: value.map(Number),
  })),
}));
