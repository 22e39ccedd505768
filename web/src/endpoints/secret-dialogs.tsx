import { send, serverUrl } from '../api/client.js'
import { Banner } from '../ui/banner.js'
import { Copyable } from '../ui/copy.js'
import { FormDialog, NoticeDialog, useOpenDialog } from '../ui/dialog.js'
import { Choice } from '../ui/field.js'

export function SecretNotice({ secret }: { secret: string }) {
  return (
    <NoticeDialog title="Signing secret">
      <Banner tone="warning" title="Copy it now. It is never shown again." />
      <Copyable text={secret} what="the secret" boxed />
      <p className="muted">
        The receiving server uses it to{' '}
        <a href={serverUrl('/contract')} target="_blank" rel="noreferrer">
          verify each request
        </a>
        . If it is lost, rotate it.
      </p>
    </NoticeDialog>
  )
}

export function RotateForm({ id }: { id: string }) {
  const open = useOpenDialog()
  return (
    <FormDialog
      title="Rotate the signing secret"
      submitLabel="Rotate secret"
      submit={(form) =>
        send<{ secret: string }>(
          'POST',
          `/v1/endpoints/${id}/rotate-secret`,
          form.has('now') ? { overlap: '0s' } : {},
        )
      }
      onDone={({ secret }) => open(<SecretNotice secret={secret} />)}
    >
      <p>
        For a while, requests are signed with both the old secret and the new one, so there is time to switch.
      </p>
      <Choice
        name="now"
        label="Stop using the old secret at once"
        hint="For a secret that has leaked. The receiver will refuse requests until it has the new one."
      />
    </FormDialog>
  )
}
