const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec']
const TIME = '(?<time>\\d\\d:\\d\\d:\\d\\d)'

// Date.parse is no help: it finds dates in `120` and `-5`, and reads the last form as local time.
// undici has a parser of these dates, but does not export it.
const DATE_FORMS = [
  `^[a-z]{3}, (?<day>\\d\\d?) (?<month>[a-z]{3}) (?<year>\\d{4}) ${TIME} (?:GMT|UTC|\\+0000)$`,
  `^[a-z]{6,9}, (?<day>\\d\\d)-(?<month>[a-z]{3})-(?<year>\\d\\d) ${TIME} GMT$`,
  `^[a-z]{3} (?<month>[a-z]{3}) {1,2}(?<day>\\d\\d?) ${TIME} (?<year>\\d{4})$`,
].map((form) => new RegExp(form, 'i'))

/** The wait that a `Retry-After` header asks for, in milliseconds: 0 for a past date, undefined for junk. */
export function parseRetryAfter(value: string | undefined, nowMs: number): number | undefined {
  if (value === undefined) return undefined
  const text = value.trim()
  if (/^\d+(\.\d+)?$/.test(text)) return Math.min(Math.round(Number(text) * 1000), Number.MAX_SAFE_INTEGER)
  const dateMs = parseHttpDate(text, nowMs)
  return dateMs === undefined ? undefined : Math.max(0, dateMs - nowMs)
}

function parseHttpDate(text: string, nowMs: number): number | undefined {
  const groups = DATE_FORMS.map((form) => form.exec(text)?.groups).find(Boolean)
  if (!groups) return undefined
  const { day = '', month = '', year = '', time } = groups
  const monthNumber = String(MONTHS.indexOf(month.toLowerCase()) + 1)
  const fullYear = year.length === 2 ? expandYear(Number(year), nowMs) : year
  const date = new Date(`${fullYear}-${monthNumber.padStart(2, '0')}-${day.padStart(2, '0')}T${time}Z`)
  // An impossible date is either invalid or has rolled over into the next month.
  return date.getUTCDate() === Number(day) ? date.getTime() : undefined
}

/** The latest year with these last two digits that is at most 50 years ahead, as RFC 9110 asks. */
function expandYear(twoDigits: number, nowMs: number): number {
  const latest = new Date(nowMs).getUTCFullYear() + 50
  return latest - ((latest - twoDigits) % 100)
}
