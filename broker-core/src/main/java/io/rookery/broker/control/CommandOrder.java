package io.rookery.broker.control;

import io.rookery.api.route.Caller;

/**
 * Where a command stands among the others. A controller sends each broker epoch one command at a time, and repeats
 * it on a new connection after a time-out. So the first copy can arrive after later commands, and would undo them: old
 * metadata would stay for good, and an old deletion would hit a topic that has been created again.
 */
record CommandOrder(int controllerEpoch, long brokerEpoch, long connection, int correlationId) {
    static final long ANY_BROKER_EPOCH = -1;
    static final CommandOrder NONE = new CommandOrder(0, ANY_BROKER_EPOCH, -1, 0);

    CommandOrder(Caller caller, int controllerEpoch, long brokerEpoch) {
        this(controllerEpoch, brokerEpoch, caller.connection().number(), caller.correlationId());
    }

    /** Correlation ids rise across a sender's connections, while this side may accept those in either order. */
    boolean isOvertakenBy(CommandOrder served) {
        if (controllerEpoch != served.controllerEpoch) {
            return controllerEpoch < served.controllerEpoch;
        }
        if (brokerEpoch == ANY_BROKER_EPOCH) {
            return false;
        }
        if (brokerEpoch != served.brokerEpoch) {
            return brokerEpoch < served.brokerEpoch;
        }
        return connection != served.connection && correlationId - served.correlationId < 0;
    }
}
