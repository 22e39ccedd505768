import type { Source } from '../api/types.js'
import { Field, formText, SelectField } from '../ui/field.js'

const PARTS = [
  'header',
  'format',
  'signed',
  'timestampHeader',
  'algorithm',
  'encoding',
  'idHeader',
  'typeHeader',
]

export const enteredSignature = (form: FormData) =>
  Object.fromEntries(PARTS.map((name) => [name, formText(form, name)]))

export function HmacFields({ signature }: { signature: Source['signature'] | undefined }) {
  return (
    <div className="field-pair">
      <Field
        label="Signature header"
        name="header"
        required
        placeholder="X-Acme-Signature"
        defaultValue={signature?.header}
      />
      <Field label="Its format" name="format" placeholder="{signature}" defaultValue={signature?.format} />
      <Field label="What is signed" name="signed" placeholder="{body}" defaultValue={signature?.signed} />
      <Field
        label="Timestamp header (optional)"
        name="timestampHeader"
        defaultValue={signature?.timestampHeader}
      />
      <SelectField
        label="Algorithm"
        name="algorithm"
        defaultValue={signature?.algorithm}
        options={[
          ['sha256', 'SHA-256'],
          ['sha512', 'SHA-512'],
          ['sha1', 'SHA-1'],
        ]}
      />
      <SelectField
        label="Encoding"
        name="encoding"
        defaultValue={signature?.encoding}
        options={[
          ['hex', 'Hex'],
          ['base64', 'Base64'],
        ]}
      />
      <Field label="Id header (optional)" name="idHeader" defaultValue={signature?.idHeader} />
      <Field label="Type header (optional)" name="typeHeader" defaultValue={signature?.typeHeader} />
    </div>
  )
}
