import { render } from 'preact';
import type { Backend } from './backend/backend';
import './styles/index.css';

export function start(backend: Backend): void {
  void backend.status().then(({ command }) => render(<h1>{command}</h1>, document.body));
}
