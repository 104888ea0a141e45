#include "view/report/report.hpp"

#include "view/page.hpp"
#include "view/report/report_json.hpp"

namespace otfmill::view {

Report make_report(const trace::Archive& archive, const ReadOptions& read) {
  scan::Scanner scanner(archive, analysis::analysed_part(archive, read));
  PictureReader pictures(scanner);
  TableReader tables(scanner);
  scanner.scan();
  tables.collect();
  pictures.read_on(tables.profile());
  scanner.scan();

  // The pictures are most of the page. They become text while the last analyses are at work.
  std::string drawn;
  const bool& is_drawn = scanner.defer(0, [&] { drawn = base::json_text(pictures_json(scanner, pictures.finish())); });
  while (!tables.collect() || !is_drawn) scanner.scan();
  std::string json = base::json_text(tables_json(scanner, tables.finish()));
  // Joins the two objects into one: {tables} and {pictures} become {tables,pictures}.
  json.back() = ',';
  return {page_with(json.append(drawn, 1)), scanner.warnings()};
}

}  // namespace otfmill::view
