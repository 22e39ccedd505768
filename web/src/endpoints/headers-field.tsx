import { useState } from 'react'
import { ApiError } from '../api/client.js'
import { Choice, formText, LinesField } from '../ui/field.js'

/** Undefined keeps the stored headers, and null removes them. */
export function enteredHeaders(
  form: FormData,
  stored: string[] = [],
): Record<string, string> | null | undefined {
  if (!form.has('headers')) return undefined
  const lines = formText(form, 'headers')?.split(/\s*\n\s*/)
  if (!lines) return stored.length > 0 ? null : undefined
  const headers = new Map<string, string>()
  for (const line of lines) {
    const [, name, value = ''] = /^([^:]+?)\s*:\s*(.*)$/.exec(line) ?? []
    if (!name) throw new ApiError(400, 'Write each header on its own line, as Name: value.', 'headers')
    if (headers.has(name)) throw new ApiError(400, `The header ${name} is given twice.`, 'headers')
    headers.set(name, value)
  }
  return Object.fromEntries(headers)
}

/** Stored values cannot be read back, so they are kept or replaced as a whole. */
export function HeadersField({ stored }: { stored: string[] }) {
  const [editing, setEditing] = useState(stored.length === 0)
  return (
    <>
      {stored.length > 0 && (
        <Choice
          name="replaceHeaders"
          label="Replace the custom headers"
          hint={`${stored.join(', ')}. Only whoever set them can take them to another host.`}
          checked={editing}
          onChange={() => setEditing(!editing)}
        />
      )}
      {editing && (
        <LinesField
          label="Custom headers (optional)"
          name="headers"
          placeholder="Authorization: Bearer …"
          hint="One a line. Their values are never shown again."
        />
      )}
    </>
  )
}
