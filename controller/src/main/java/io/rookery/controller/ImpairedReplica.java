package io.rookery.controller;

import io.rookery.protocol.Impairment;
import io.rookery.protocol.TopicPartition;

/** One impairment of a live replica. */
public record ImpairedReplica(TopicPartition partition, int broker, Impairment reason) {}
