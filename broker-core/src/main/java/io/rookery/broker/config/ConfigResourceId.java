package io.rookery.broker.config;

/** A resource as a request names it. */
record ConfigResourceId(byte type, String name) {}
