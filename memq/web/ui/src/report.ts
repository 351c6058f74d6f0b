// The entry point of the HTML report. Its data follows this script in the file.
import { start } from './app';
import { embeddedBackend } from './backend/embedded';

addEventListener('DOMContentLoaded', () => start(embeddedBackend()));
