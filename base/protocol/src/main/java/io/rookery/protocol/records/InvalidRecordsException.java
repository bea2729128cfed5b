package io.rookery.protocol.records;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import java.util.List;

/** A refusal of a batch that names the records at fault. */
public final class InvalidRecordsException extends ApiException {
    private static final long serialVersionUID = 1;

    private final transient List<RecordFault> faults;

    InvalidRecordsException(ErrorCode code, List<RecordFault> faults) {
        super(
                code,
                "The batch is refused because of its record %d. %s"
                        .formatted(faults.get(0).index(), faults.get(0).message()));
        this.faults = List.copyOf(faults);
    }

    /** In the order of the records. Of very many, only the first are listed. */
    public List<RecordFault> faults() {
        return faults;
    }
}
