const ESCAPE = String.raw`\\[pPu]\{[^{}]*\}|\\[^]`
const OUTSIDE_A_CLASS = new RegExp(String.raw`${ESCAPE}|\[(?:\\[^]|[^\]\\])*\]?|\{[\d,]+\}|[{}\]]`, 'gu')
const INSIDE_A_CLASS = new RegExp(`${ESCAPE}|[^]`, 'gu')
const SET_OF_CHARACTERS = /^\\[dswp]/i

/**
 * JSON Schema asks for Unicode mode, which refuses spellings that many real patterns have, such as `\_`,
 * `[\w-.]` and a lone brace. Those have one meaning everywhere, so they are respelled. Anything else that
 * the mode refuses throws, since outside it `\p{L}` or `\A` would be taken for plain letters.
 */
export function toRegExp(pattern: string): RegExp {
  try {
    return new RegExp(pattern, 'u')
  } catch (error) {
    // A POSIX class such as [[:alpha:]] would become a class and a lone bracket.
    if (/\[:\^?[a-z]+:\]/.test(pattern)) throw error
    try {
      return new RegExp(pattern.replace(OUTSIDE_A_CLASS, respell), 'u')
    } catch {
      throw error
    }
  }
}

function respell(token: string): string {
  if (token.startsWith('\\')) return respellEscape(token)
  if (!token.startsWith('[')) return token.length === 1 ? `\\${token}` : token
  const members: string[] = token.match(INSIDE_A_CLASS) ?? []
  const isSet = (index: number) => SET_OF_CHARACTERS.test(members[index] ?? '')
  return members
    .map((member, index) =>
      member === '-' && (isSet(index - 1) || isSet(index + 1)) ? '\\-' : respellEscape(member),
    )
    .join('')
}

const respellEscape = (token: string) =>
  /^\\[^a-zA-Z\d]$/u.test(token) ? `\\u{${token.codePointAt(1)?.toString(16)}}` : token
