package io.rookery.controller;

import io.rookery.controller.context.ControllerConfig;
import io.rookery.controller.context.ElectionCounter;
import io.rookery.controller.delivery.ChannelFactory;
import io.rookery.controller.leader.HandoverHistory;
import io.rookery.controller.topic.TopicConfigRules;
import io.rookery.registry.Registry;
import io.rookery.runtime.OwningExecutor;
import io.rookery.runtime.Scheduler;
import java.util.random.RandomGenerator;

/** What the broker gives each {@link ActiveController}. It outlasts each of them, unlike their {@code ControllerContext}. */
record ActiveControllerContext(
        ControllerConfig config,
        Registry registry,
        Scheduler scheduler,
        OwningExecutor lane,
        RandomGenerator random,
        ChannelFactory channels,
        TopicConfigRules topicConfigs,
        ElectionCounter elections,
        HandoverHistory handovers) {}
