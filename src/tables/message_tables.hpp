#pragma once

// The tables of matched MPI messages and of active messages.

#include "tables/active_messages.hpp"
#include "tables/batch.hpp"
#include "tables/mpi_traffic.hpp"

namespace otfmill::tables {

SchemaPtr messages_schema();
SchemaPtr active_messages_schema();
SchemaPtr hops_schema();
SchemaPtr flushes_schema();
SchemaPtr barriers_schema();

/// A message is kept if the filter keeps either of its ends, and it is under way at some time in the window.
Batch messages_table(const trace::Archive& archive, const trace::Filter& filter, const MpiTraffic& traffic);
Batch active_messages_table(const trace::Archive& archive, const trace::Filter& filter, const ActiveTraffic& traffic);

Batch hops_table(const trace::Archive& archive, const trace::Filter& filter, const ActiveTraffic& traffic);
Batch flushes_table(const trace::Archive& archive, const trace::Filter& filter, const ActiveTraffic& traffic);
Batch barriers_table(const trace::Archive& archive, const trace::Filter& filter, const ActiveTraffic& traffic);

}  // namespace otfmill::tables
