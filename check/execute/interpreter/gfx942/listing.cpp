#include "listing.h"

#include <cinttypes>
#include <cstdio>
#include <sstream>

namespace gfx942 {

namespace {

bool consume(std::string &text, std::string_view prefix) {
  if (!text.starts_with(prefix))
    return false;
  text.erase(0, prefix.size());
  return true;
}

std::optional<Operand> parseOperand(std::string text) {
  static const std::map<std::string, Operand> named = {
      {"vcc", {Operand::Scalar, Vcc, 2}},
      {"vcc_lo", {Operand::Scalar, Vcc}},
      {"vcc_hi", {Operand::Scalar, Vcc + 1}},
      {"exec", {Operand::Scalar, Exec, 2}},
      {"exec_lo", {Operand::Scalar, Exec}},
      {"exec_hi", {Operand::Scalar, Exec + 1}},
      {"m0", {Operand::Scalar, M0}},
      {"src_scc", {Operand::Scc}},
      {"src_shared_base", {.bits = SharedAperture << 32}},
      {"src_private_base", {.bits = PrivateAperture << 32}},
      {"off", {}}};
  Operand operand;
  operand.negate =
      consume(text, "neg(") || (!isdigit(text[1]) && consume(text, "-"));
  operand.extendSign = consume(text, "sext(");
  operand.absolute = consume(text, "|");
  consume(text, "lit(");
  text = text.substr(0, text.find_first_of("|)"));

  if (auto found = named.find(text); found != named.end()) {
    operand.kind = found->second.kind;
    operand.first = found->second.first;
    operand.count = found->second.count;
    operand.bits = found->second.bits;
    return operand;
  }
  if (isdigit(text[0]) || text[0] == '-') {
    if (text.contains('.'))
      operand.inlineFloat = std::stod(text);
    else
      operand.bits = std::stoull(text, nullptr, 0);
    operand.isLiteral = text.starts_with("0x");
    return operand;
  }
  char file;
  int last;
  if (sscanf(text.c_str(), "%c[%d:%d]", &file, &operand.first, &last) == 3)
    operand.count = last - operand.first + 1;
  else if (sscanf(text.c_str(), "%c%d", &file, &operand.first) != 2)
    return {};
  if (file != 's' && file != 'v' && file != 'a')
    return {};
  operand.kind = file == 's' ? Operand::Scalar : Operand::Vector;
  operand.first += file == 'a' ? FirstAccumulator : 0;
  return operand;
}

Instruction parseInstruction(const std::string &text) {
  Instruction instruction{.text = text};
  std::istringstream tokens(text);
  tokens >> instruction.name;
  for (std::string_view suffix : {"_e32", "_e64", "_sdwa", "_dpp"})
    if (instruction.name.ends_with(suffix))
      instruction.name.resize(instruction.name.size() - suffix.size());
  std::istringstream name(instruction.name);
  for (std::string word; getline(name, word, '_');)
    instruction.words.push_back(word);

  for (std::string token; tokens >> token;) {
    if (token.ends_with(','))
      token.pop_back();
    size_t colon = token.find(':');
    if (auto operand = parseOperand(token))
      instruction.operands.push_back(*operand);
    else
      instruction.modifiers[token.substr(0, colon)] = token.substr(colon + 1);
  }
  return instruction;
}

} // namespace

Operand Operand::as(Type type) const {
  Operand typed = *this;
  if (inlineFloat)
    typed.bits = type.width == 64                   ? toBits(*inlineFloat)
                 : type.width == 16 && type.isFloat ? toBits(f16(*inlineFloat))
                                                    : toBits(f32(*inlineFloat));
  else if (isLiteral && type.isFloat && type.width == 64 && bits >> 32 == 0)
    typed.bits <<= 32;
  return typed;
}

i64 Instruction::number(const char *modifier) const {
  return has(modifier) ? std::stoll(modifiers.at(modifier), nullptr, 0) : 0;
}

int Instruction::flags(const char *modifier, int fallback) const {
  if (!has(modifier))
    return fallback;
  int mask = 0, position = 0;
  for (char digit : modifiers.at(modifier))
    if (isdigit(digit))
      mask |= (digit - '0') << position++;
  return mask;
}

std::vector<Instruction> parseListing(std::istream &listing) {
  std::vector<Instruction> instructions;
  for (std::string line; getline(listing, line);) {
    size_t comment = line.find("//");
    if (!line.starts_with('\t') || comment == std::string::npos)
      continue;
    Instruction &added = instructions.emplace_back(parseInstruction(
        line.substr(1, line.find_last_not_of(' ', comment - 1))));
    sscanf(&line[comment], "// %" SCNx64 ": %x %x", &added.address,
           &added.encoding[0], &added.encoding[1]);
  }
  return instructions;
}

} // namespace gfx942
