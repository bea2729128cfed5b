package io.rookery.config;

/** A resource as a request names it. */
record ConfigResourceId(byte type, String name) {}
