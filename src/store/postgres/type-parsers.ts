import pg from 'pg'

const {
  BOOL,
  BYTEA,
  FLOAT4,
  FLOAT8,
  INT2,
  INT4,
  INT8,
  JSON: JSON_TYPE,
  JSONB,
  NUMERIC,
  TEXT,
  VARCHAR,
} = pg.types.builtins

type Parser = (text: string) => unknown

/** The other form comes only from a server whose `bytea_output` is `escape`. */
const parseBytes: Parser = (text) =>
  text.startsWith('\\x') ? Buffer.from(text.slice(2), 'hex') : pg.types.getTypeParser(BYTEA)(text)

const PARSERS = new Map<number, Parser>([
  ...[INT2, INT4, INT8, FLOAT4, FLOAT8].map((type) => [type, Number] as const),
  ...[TEXT, VARCHAR, NUMERIC].map((type) => [type, String] as const),
  ...[JSON_TYPE, JSONB].map((type) => [type, JSON.parse] as const),
  [BOOL, (text) => text === 't'],
  [BYTEA, parseBytes],
])

/** Given with each query, because the application may have changed its pool's parsers, or pg's global ones. */
export const types = {
  getTypeParser: (type: number) => PARSERS.get(type) ?? pg.types.getTypeParser(type),
} as pg.CustomTypesConfig
