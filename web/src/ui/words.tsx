// The words of C and OpenCL C, and a line of either in colour. Editors use ui/code.ts instead.
const KEYWORDS = new Set(
  `if else for while do switch case default break continue return goto sizeof typedef struct union
  enum static inline const volatile restrict __kernel __global __local __constant __private
  read_only write_only __attribute__`.split(/\s+/),
);
const QUALIFIERS = /^(kernel|global|local|constant|private)$/;
const TYPES =
  /^(void|bool|unsigned|size_t|image\w+_t|(u?(char|short|int|long)|half|float|double)\d*)$/;

/** Host code often names a variable `kernel` or `global`, so what follows the word decides. */
export function isKeyword(word: string, rest = " a"): boolean {
  return KEYWORDS.has(word) || (QUALIFIERS.test(word) && /^\s+[A-Za-z_]/.test(rest));
}

export function isType(word: string): boolean {
  return TYPES.test(word);
}

const TOKENS = /(\/\/.*|\/\*.*?(?:\*\/|$)|^\s*#.*|"(?:\\.|[^"\\])*"|\d[\w.]*|[A-Za-z_]\w*)/;
const LONGEST_COLOURED = 400;

function kindOf(token: string, rest: string): string | undefined {
  if (token.startsWith("/")) return "dim";
  if (/^[\s#"\d]/.test(token)) return "literal";
  return isKeyword(token, rest) ? "keyword" : isType(token) ? "type" : undefined;
}

export function Code({ text }: { text: string }) {
  const pieces = text.length > LONGEST_COLOURED ? [text] : text.split(TOKENS);
  return (
    <>
      {pieces.map((piece, index) => {
        const kind = index % 2 && kindOf(piece, `${pieces[index + 1]}${pieces[index + 2] ?? ""}`);
        return kind ? (
          <span key={index} class={kind}>
            {piece}
          </span>
        ) : (
          piece
        );
      })}
    </>
  );
}
