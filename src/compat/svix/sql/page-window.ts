import { literal, type Sql, sql } from '../../../store/sql.js'

/** A stretch of a list that can be read in either direction. */
export interface PageWindow<Position> {
  /** Where the last page ended. */
  from: Position | undefined
  descending: boolean
  limit: number
}

type Direction = Pick<PageWindow<unknown>, 'descending'>

/** The comparison that is true for rows further along the list. */
export const beyond = ({ descending }: Direction) => literal(descending ? '<' : '>')

export function orderAndLimit(
  { descending, limit }: Omit<PageWindow<unknown>, 'from'>,
  ...columns: string[]
): Sql {
  const order = columns.map((name) => (descending ? `${name} desc` : name)).join(', ')
  return sql`order by ${literal(order)} limit ${limit}`
}
