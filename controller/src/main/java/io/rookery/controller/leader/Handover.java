package io.rookery.controller.leader;

import io.rookery.protocol.Impairment;
import io.rookery.protocol.TopicPartition;

/** A leadership that the controller has taken from a live broker, as its replica was impaired. */
public record Handover(long wallMillis, TopicPartition partition, int from, int to, Impairment reason) {}
