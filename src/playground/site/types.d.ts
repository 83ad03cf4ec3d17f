// What crosses between the page, the workers and the module.

export interface PuzzleFile {
  name: string;
  text: string;
}

/** All that a link or a draft holds. */
export interface Puzzle extends PuzzleFile {
  position: Position | null;
}

/** The part of the game's position that the commands read. */
export interface Position {
  params?: Record<string, string>;
  start?: string;
  state?: string;
  scramble?: string;
}

export interface Limits {
  seconds: number;
  megabytes: number;
}

export type Request = Limits & { file: PuzzleFile } & (
    | { edit: string | object }
    | { run: { verb: string; options?: object } }
    | { play: object }
  );

export interface Progress {
  doing: string;
  fraction: number | null;
}

export type Message = { progress: Progress } | { answer: unknown } | { refusal: string } | { fault: string };

export interface Report {
  text: string;
  diagnostics: string;
  picture: string | null;
  results: { status?: string; seed?: number }[];
}

/** The part of the game's view that the site reads. */
export interface View {
  title: string;
  rules: string[];
  diagnostics: string;
  /** `null` while the file does not compile. */
  game: object | null;
  position: Position;
  refused: boolean;
  message: string;
}

export interface Transport {
  act(action: { action: string; [field: string]: unknown }): Promise<View>;
  cancel(): void;
  watch(onChange: () => void): void;
}

export interface Example extends PuzzleFile {
  id: string;
  section: string;
  title: string;
  thumbnail: string;
}

/** As in the Language Server Protocol: lines from 0, and columns in UTF-16 units. */
export interface Place {
  line: number;
  character: number;
}

export interface Range {
  start: Place;
  end: Place;
}

export interface Mark {
  range: Range;
  severity: number;
  code: string;
  message: string;
  fixes: { title: string; range: Range; text: string }[];
}
