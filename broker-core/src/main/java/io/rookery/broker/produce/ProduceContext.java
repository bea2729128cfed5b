package io.rookery.broker.produce;

import io.rookery.api.metadata.MetadataCache;
import io.rookery.api.metrics.BrokerTraffic;
import io.rookery.broker.control.RegistrationCheck;
import io.rookery.replication.replica.Replicas;
import io.rookery.runtime.Scheduler;

/** What the produce requests of a broker share. */
record ProduceContext(
        Replicas replicas,
        TransactionVerifier verifier,
        SequenceGaps gaps,
        RegistrationCheck registrationCheck,
        MetadataCache metadata,
        BrokerTraffic traffic,
        Scheduler scheduler) {}
