program Routines;
var
  calls: Integer;
  cell: Integer = 5;
  p: ^Integer;
  whole: LongWord;
  low: Byte absolute whole;
  out: Integer;

function Factorial(n: Integer): Int64;
begin
  if n <= 1 then Factorial := 1 else Factorial := n * Factorial(n - 1)
end;

function Noisy(answer: Boolean): Boolean;
begin
  calls := calls + 1;
  Result := answer
end;

function Seven: Integer;
begin
  Seven := 3;
  Seven := Seven + 4
end;

function Sign(const n: Integer): Integer;
begin
  if n < 0 then Result := -1
  else if n = 0 then Result := 0
  else Result := 1
end;

procedure Divide(constref a: Integer; b: Integer; out quotient, remainder: Integer);
begin
  quotient := a div b;
  remainder := a mod b
end;

begin
  WriteLn(Factorial(20), ' ', Seven, ' ', Seven() * 2, ' ', Sign(-9), Sign(0), Sign(9));
  WriteLn(Noisy(false) and Noisy(true), ' ', Noisy(true) or Noisy(true), ' ', Noisy(true) xor Noisy(true), ' ', calls);
  cell := -17;
  Divide(cell, 5, calls, out);
  WriteLn(calls, ' ', out);
  p := @cell;
  p^ := p^ + 1;
  WriteLn(cell, ' ', p = nil, ' ', p <> nil);
  whole := $1234;
  WriteLn(low, ' ', whole and $FF0, ' ', whole or 1, ' ', whole xor $1004)
end.
