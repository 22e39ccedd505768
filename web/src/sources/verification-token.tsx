import type { VerificationToken } from '../../../src/sources/schemas.js'
import { ApiError, send } from '../api/client.js'
import type { Source } from '../api/types.js'
import { Banner } from '../ui/banner.js'
import { Copyable } from '../ui/copy.js'
import { NoticeDialog } from '../ui/dialog.js'
import { Field, formText } from '../ui/field.js'
import { FormDialog } from '../ui/form-dialog.js'

async function reveal({ name }: Source, form: FormData): Promise<string> {
  const account = formText(form, 'account')
  const { token } = await send<VerificationToken>('POST', `/v1/sources/${name}/reveal-token`, { account })
  if (token) return token
  throw new ApiError(
    404,
    'No token is waiting. Make “pending” the secret, and have Notion send the token again.',
  )
}

function TokenNotice({ token }: { token: string }) {
  return (
    <NoticeDialog title="Verification token">
      <Banner tone="warning" title="This viewing has been logged." />
      <Copyable text={token} what="the token" boxed />
      <p className="muted">Paste it into Notion. Once Notion has accepted it, make it the only secret.</p>
    </NoticeDialog>
  )
}

export function RevealTokenForm({ source }: { source: Source }) {
  return (
    <FormDialog
      title="Reveal the verification token"
      submitLabel="Reveal"
      submit={(form) => reveal(source, form)}
      outcome={(token) => ({ notice: <TokenNotice token={token} /> })}
    >
      <p>Notion sends it when you add this source’s URL there. It can be read for a day.</p>
      {source.accounts && <Field label="Account" name="account" hint="The one whose URL you gave Notion." />}
    </FormDialog>
  )
}
