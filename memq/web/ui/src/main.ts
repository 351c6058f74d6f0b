// The entry point of the pages that `memq web` serves.
import { start } from './app';
import { httpBackend } from './backend/http';

start(httpBackend(new URLSearchParams(location.search).get('token') ?? ''));
