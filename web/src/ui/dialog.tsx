import {
  createContext,
  type ReactNode,
  use,
  useEffect,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from 'react'
import { ApiError } from '../api/client.js'
import { useChange } from '../api/queries.js'
import { Banner } from './banner.js'
import { Button, type ButtonProps } from './button.js'
import { FaultyField } from './field.js'

const OpenDialog = createContext<(dialog: ReactNode) => void>(() => {})

/** Holds the open dialog above the pages, so that it outlives a button that a refresh takes away. */
export function DialogHost({ children }: { children: ReactNode }) {
  const [dialog, setDialog] = useState<ReactNode>()
  useEffect(() => {
    const close = () => setDialog(null)
    addEventListener('hashchange', close)
    return () => removeEventListener('hashchange', close)
  }, [])
  return (
    <OpenDialog value={setDialog}>
      {children}
      {dialog}
    </OpenDialog>
  )
}

/** Opens a dialog in place of any that is open. */
export const useOpenDialog = () => use(OpenDialog)

export function DialogButton({ dialog, ...rest }: ButtonProps & { dialog: ReactNode }) {
  const open = useOpenDialog()
  return <Button aria-haspopup="dialog" onClick={() => open(dialog)} {...rest} />
}

function Dialog({ title, children }: { title: string; children: ReactNode }) {
  const open = useOpenDialog()
  const element = useRef<HTMLDialogElement>(null)
  const titleId = useId()
  useLayoutEffect(() => {
    const dialog = element.current
    dialog?.showModal()
    // Closing it before it is removed gives the focus back to its button.
    return () => dialog?.close()
  }, [])

  return (
    <dialog ref={element} aria-labelledby={titleId} onClose={() => open(null)}>
      <h2 id={titleId}>{title}</h2>
      {children}
    </dialog>
  )
}

export function NoticeDialog({ title, children }: { title: string; children: ReactNode }) {
  const open = useOpenDialog()
  return (
    <Dialog title={title}>
      <div className="dialog-body stack">{children}</div>
      <div className="dialog-foot actions">
        <Button kind="primary" onClick={() => open(null)}>
          Done
        </Button>
      </div>
    </Dialog>
  )
}

interface FormDialogProps<Result> {
  title: string
  submitLabel: string
  danger?: boolean
  blocked?: boolean
  submit(form: FormData): Promise<Result>
  /** Runs after the dialog has been closed, and may open another. */
  onDone(result: Result): void
  children: ReactNode
}

export function FormDialog<Result>(props: FormDialogProps<Result>) {
  const open = useOpenDialog()
  // Not tied to this component: a secret must be shown even if Escape closed the form meanwhile.
  const { mutate, error, isPending } = useChange(async (form: FormData) => {
    const result = await props.submit(form)
    open(null)
    props.onDone(result)
  })

  return (
    <Dialog title={props.title}>
      <form
        onSubmit={(event) => {
          event.preventDefault()
          mutate(new FormData(event.currentTarget))
        }}
      >
        <div className="dialog-body stack">
          <FaultyField value={error instanceof ApiError ? error.field : undefined}>
            {props.children}
          </FaultyField>
        </div>
        <div className="dialog-foot actions">
          {error && <Banner tone="bad" title={error.message} urgent />}
          <Button onClick={() => open(null)}>Cancel</Button>
          <Button
            type="submit"
            kind={props.danger ? 'danger' : 'primary'}
            busy={isPending}
            disabled={props.blocked}
          >
            {props.submitLabel}
          </Button>
        </div>
      </form>
    </Dialog>
  )
}
