// What the source view and the console share of CodeMirror. Colours are in styles/editor.css.
import { syntaxHighlighting } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

// An editor in the element that gets `holder`. Its text and extensions are read once.
export function useEditor(doc: string, label: string, extensions: () => Extension) {
  const holder = useRef<HTMLDivElement>(null);
  const [editor] = useState(() => {
    const common = [
      syntaxHighlighting(classHighlighter),
      EditorView.contentAttributes.of({ 'aria-label': label }),
    ];
    return new EditorView({ doc, extensions: [common, extensions()] });
  });
  useLayoutEffect(() => {
    holder.current?.append(editor.dom);
    return () => editor.destroy();
  }, [editor]);
  return { holder, editor };
}
