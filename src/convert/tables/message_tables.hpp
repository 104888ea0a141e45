#pragma once

// The tables of matched MPI messages and of active messages.

#include "match/active_messages.hpp"
#include "match/mpi_traffic.hpp"
#include "table/batch.hpp"

namespace otfmill::conversion {

table::SchemaPtr messages_schema();
table::SchemaPtr active_messages_schema();
table::SchemaPtr hops_schema();
table::SchemaPtr flushes_schema();
table::SchemaPtr barriers_schema();

/// A message is kept if the filter keeps either of its ends, and it is under way at some time in the window.
table::Batch messages_table(const trace::Archive& archive, const trace::Filter& filter,
                            const match::MpiTraffic& traffic);
table::Batch active_messages_table(const trace::Archive& archive, const trace::Filter& filter,
                                   const match::ActiveTraffic& traffic);

table::Batch hops_table(const trace::Archive& archive, const trace::Filter& filter,
                        const match::ActiveTraffic& traffic);
table::Batch flushes_table(const trace::Archive& archive, const trace::Filter& filter,
                           const match::ActiveTraffic& traffic);
table::Batch barriers_table(const trace::Archive& archive, const trace::Filter& filter,
                            const match::ActiveTraffic& traffic);

}  // namespace otfmill::conversion
